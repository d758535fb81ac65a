"""WebHDFS and YARN's REST calls on loopback, with the faults that the lab does not give on cue."""
import itertools
import re
import time
import urllib.parse

from mock_server import MockServer, Reply


def exception(status, name, message="refused"):
    return Reply(status, {"RemoteException": {"exception": name, "message": message}})


def site_xml(settings):
    return "<configuration>" + "".join(
        f"<property><name>{name}</name><value>{value}</value></property>"
        for name, value in settings.items()) + "</configuration>"


def java_order(name):
    return [byte ^ 0x80 for byte in name.encode()]


class MockHdfs(MockServer):
    """A NameNode, with its DataNode in `data_node`. Folders in `closed` cannot be listed."""

    def __init__(self, **options):
        super().__init__(**options)
        self.data_node = MockServer(self.read)
        self.root = {}
        self.ids = itertools.count(1)
        self.closed = set()
        self.page = 1000

    def __enter__(self):
        self.data_node.__enter__()
        return super().__enter__()

    def __exit__(self, *_):
        self.data_node.__exit__()
        super().__exit__()

    def put(self, path, content, modified=None):
        """Returns the file. Bytes that are added to its first item are not listed."""
        *folders, name = path.strip("/").split("/")
        folder = self.root
        for each in folders:
            folder = folder.setdefault(each, {})
        folder[name] = [content, {"type": "FILE", "length": len(content), "fileId": next(self.ids),
                                  "modificationTime": int((modified or time.time()) * 1000)}]
        return folder[name]

    def fetched(self):
        paths = {request.path.removeprefix("/webhdfs/v1") for request in self.data_node.requests
                 if request.query["offset"] == "0"}
        self.data_node.requests.clear()
        return paths

    def find(self, request):
        found = self.root
        for name in filter(None, request.path.split("/")[3:]):
            found = found.get(name) if isinstance(found, dict) else None
        return found

    def answer(self, request):
        def status(found, name=""):
            own = {"type": "DIRECTORY", "length": 0} if isinstance(found, dict) else found[1]
            return {**own, "pathSuffix": name}

        found, operation = self.find(request), request.query["op"]
        if found is None:
            return exception(404, "FileNotFoundException")
        if operation == "GETFILESTATUS":
            return Reply(200, {"FileStatus": status(found)})
        if operation == "OPEN":
            if int(request.query["offset"]) >= found[1]["length"] > 0:
                return exception(403, "IOException", "Offset out of the range")
            return Reply(307, headers={"Location": self.data_node.url + request.target})
        if request.path.removeprefix("/webhdfs/v1") in self.closed:
            return exception(403, "AccessControlException", "Permission denied")
        after = java_order(request.query.get("startAfter", ""))
        names = [name for name in sorted(found, key=java_order) if java_order(name) > after]
        most = len(names) if operation == "LISTSTATUS" else self.page
        listing = {"FileStatuses": {"FileStatus": [status(found[n], n) for n in names[:most]]}}
        return Reply(200, listing if operation == "LISTSTATUS" else {"DirectoryListing": {
            "partialListing": listing, "remainingEntries": len(names[most:])}})

    def read(self, request):
        return Reply(200, self.find(request)[0][int(request.query["offset"]):])


class MockYarn(MockServer):
    """A ResourceManager that is its own NodeManager. `logs` has the AM's files, by application."""

    def __init__(self, settings):
        super().__init__()
        self.settings = settings
        self.applications = {}
        self.logs = {}

    def know(self, application, **fields):
        self.applications[application] = {
            "id": application, "user": "hive", "applicationType": "TEZ", "state": "FINISHED",
            "logAggregationStatus": "SUCCEEDED", "startedTime": 1,
            "finishedTime": int(time.time() * 1000), **fields}

    def answer(self, request):
        if request.path == "/conf":
            return Reply(200, site_xml(self.settings))
        if request.path == "/ws/v1/cluster/apps":
            known = list(self.applications.values())
            return Reply(200, {"apps": {"app": known} if known else None})
        number = re.search(r"_\d{13}_\d+", request.path)[0]
        application, container = "application" + number, f"container{number}_01_000001"
        if application not in (self.logs if "/node/" in request.path else self.applications):
            return exception(404, "NotFoundException")
        if request.path.endswith(application):
            return Reply(200, {"app": self.applications[application]})
        if request.path.endswith("/appattempts"):
            return Reply(200, {"appAttempts": {"appAttempt": [
                {"containerId": container, "nodeHttpAddress": self.address}]}})
        files = self.logs[application]
        if request.path.endswith("/logs"):
            return Reply(200, [{"logAggregationType": "LOCAL", "containerLogInfo": [
                {"fileName": name, "fileSize": str(len(files[name]))} for name in files]}])
        name = urllib.parse.unquote(request.path.rpartition("/")[2])
        header = (f"Container: {container} on node:8041\nLogAggregationType: LOCAL\n====\n"
                  f"LogType:{name}\nLogLength:{len(files[name])}\nLogContents:\n")
        return Reply(200, header.encode() + files[name] + f"End of LogType:{name}.\n".encode())
