"""A metastore on loopback, for the releases and failures that the real one cannot play.

A value is (type, content). A struct's content is a dict by field id, a list's is (type, items), a
map's is (key type, value type, pairs).
"""
import socketserver
import struct
import threading
import urllib.parse

BOOL, BYTE, DOUBLE, I16, I32, I64, STRING, STRUCT, MAP, LIST = 2, 3, 4, 6, 8, 10, 11, 12, 13, 15
NUMBERS = {BOOL: ">?", BYTE: ">b", DOUBLE: ">d", I16: ">h", I32: ">i", I64: ">q"}
REPLY, EXCEPTION = 2, 3


def read(stream, kind):
    if kind in NUMBERS:
        return struct.unpack(NUMBERS[kind], stream.read(struct.calcsize(NUMBERS[kind])))[0]
    if kind == STRING:
        return stream.read(read(stream, I32)).decode()
    if kind == STRUCT:
        fields = {}
        while field_kind := read(stream, BYTE):
            field = read(stream, I16)
            fields[field] = (field_kind, read(stream, field_kind))
        return fields
    kinds = [read(stream, BYTE) for _ in range(2 if kind == MAP else 1)]
    rows = [tuple(read(stream, each) for each in kinds) for _ in range(read(stream, I32))]
    return (*kinds, rows if kind == MAP else [row[0] for row in rows])


def encode(kind, value):
    if kind in NUMBERS:
        return struct.pack(NUMBERS[kind], value)
    if kind == STRING:
        return encode(I32, len(value.encode())) + value.encode()
    if kind == STRUCT:
        return b"".join(bytes([field[0]]) + encode(I16, number) + encode(*field)
                        for number, field in value.items()) + b"\0"
    *kinds, items = value
    rows = items if kind == MAP else [(item,) for item in items]
    return bytes(kinds) + encode(I32, len(rows)) + b"".join(
        encode(*cell) for row in rows for cell in zip(kinds, row))


def table(location, columns, storage=None):
    """A column is "name:type", or the name of an int."""
    keys = [{1: (STRING, name), 2: (STRING, kind or "int")}
            for name, _, kind in (column.partition(":") for column in columns)]
    return {1: (STRING, "t"), 2: (STRING, "db"), 8: (LIST, (STRUCT, keys)),
            7: (STRUCT, {2: (STRING, location), **(storage or {})})}


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        while self.rfile.read(4):
            method, sequence = read(self.rfile, STRING), read(self.rfile, I32)
            arguments = read(self.rfile, STRUCT)
            self.server.calls.append((method, arguments))
            raw = self.server.fault(method)
            if raw is not None:
                self.wfile.write(raw)
                return
            if method in self.server.answers:
                kind, body = REPLY, self.server.answers[method](arguments)
            else:
                kind, body = EXCEPTION, {1: (STRING, "Invalid method name"), 2: (I32, 1)}
            self.wfile.write(bytes([0x80, 1, 0, kind]) + encode(STRING, method)
                             + encode(I32, sequence) + encode(STRUCT, body))


class MockMetastore(socketserver.ThreadingTCPServer):
    """Has one table, and only the calls of Hive 1.2.

    `fault(method)` may return bytes, which are sent before the connection is closed. A batch that
    holds a name for which `refuses(name)` is true fails whole.
    """
    daemon_threads = True

    def __init__(self, described):
        super().__init__(("127.0.0.1", 0), Handler)
        self.table = described
        self.partitions = {}
        self.calls = []
        self.fault = lambda method: None
        self.refuses = lambda name: False
        self.answers = {
            "get_table": lambda _: {0: (STRUCT, self.table)},
            "get_partition_names": lambda _: {0: (LIST, (STRING, self.names))},
            "get_partitions_by_names": lambda arguments: {
                0: (LIST, (STRUCT, [self.partitions[name] for name in arguments[3][1][1]]))},
            "add_partitions_req": self.add,
            "drop_partitions_req": self.drop,
        }
        self.url = f"thrift://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    @property
    def names(self):
        return list(self.partitions)

    @property
    def locations(self):
        return {name: partition[6][1][2][1] for name, partition in self.partitions.items()}

    def know(self, name, location):
        values = [urllib.parse.unquote(part.partition("=")[2]) for part in name.split("/")]
        self.partitions[name] = {1: (LIST, (STRING, values)), 6: (STRUCT, {2: (STRING, location)})}

    def name_of(self, partition):
        return "/".join(f"{key[1][1]}={value.replace(':', '%3A')}"
                        for key, value in zip(self.table[8][1][1], partition[1][1][1]))

    def add(self, arguments):
        batch = {self.name_of(partition): partition for partition in arguments[1][1][3][1][1]}
        if any(map(self.refuses, batch)):
            return {3: (STRUCT, {1: (STRING, "No room")})}
        for name, partition in batch.items():
            self.partitions.setdefault(name, partition)
        return {0: (STRUCT, {})}

    def drop(self, arguments):
        batch = arguments[1][1][3][1][1][1][1]
        if any(map(self.refuses, batch)):
            return {2: (STRUCT, {1: (STRING, "In use")})}
        for name in batch:
            self.partitions.pop(name, None)
        return {0: (STRUCT, {})}

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
