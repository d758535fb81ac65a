"""Glue with one table, on loopback. Unlike moto it pages, has segments and keeps AWS's limits."""
import json
import zlib

from mock_server import MockServer, Reply
from s3_signing import is_signed


def glue_error(code, status=400):
    return Reply(status, {"__type": f"com.amazonaws.glue#{code}", "Message": "refused"})


class MockGlue(MockServer):
    """`entry_fault(values)` may give the code with which one entry of a batch fails."""

    def __init__(self, table):
        super().__init__()
        self.table = table
        self.partitions = {}
        self.page = 1000
        self.entry_fault = lambda values: None

    def calls(self, operation):
        return [json.loads(request.body) for request in self.requests
                if request.headers["X-Amz-Target"] == f"AWSGlue.{operation}"]

    def answer(self, request):
        if not is_signed(request, "glue"):
            return glue_error("InvalidSignatureException")
        call = json.loads(request.body)
        if (call["DatabaseName"], call.get("Name") or call["TableName"]) != ("db", "t"):
            return glue_error("EntityNotFoundException")
        operation = request.headers["X-Amz-Target"].removeprefix("AWSGlue.")
        if operation == "GetTable":
            return Reply(200, {"Table": self.table})
        if operation == "GetPartitions":
            return self.list(call)
        if operation == "BatchCreatePartition":
            return self.change(call["PartitionInputList"], 100, self.create)
        return self.change(call["PartitionsToDelete"], 25, self.delete)

    def list(self, call):
        segment = call.get("Segment", {"SegmentNumber": 0, "TotalSegments": 1})
        if call.get("MaxResults", 1) > 1000 or segment["TotalSegments"] > 10:
            return glue_error("ValidationException")
        own = [partition for values, partition in sorted(self.partitions.items())
               if zlib.crc32(repr(values).encode()) % segment["TotalSegments"]
               == segment["SegmentNumber"]]
        first = int(call.get("NextToken", 0))
        more = {"NextToken": str(first + self.page)} if first + self.page <= len(own) else {}
        return Reply(200, {"Partitions": own[first:first + self.page], **more})

    def change(self, entries, most, apply):
        if len(entries) > most or any(
                len(entry.get("StorageDescriptor", {}).get("Location", "")) > 2056
                or not all(1 <= len(value) <= 1024 for value in entry["Values"])
                for entry in entries):
            return glue_error("ValidationException")
        codes = [(entry, self.entry_fault(entry["Values"]) or apply(entry)) for entry in entries]
        return Reply(200, {"Errors": [
            {"PartitionValues": entry["Values"],
             "ErrorDetail": {"ErrorCode": code, "ErrorMessage": "not this one"}}
            for entry, code in codes if code]})

    def create(self, entry):
        if self.partitions.setdefault(tuple(entry["Values"]), entry) is not entry:
            return "AlreadyExistsException"

    def delete(self, entry):
        if not self.partitions.pop(tuple(entry["Values"]), None):
            return "EntityNotFoundException"
