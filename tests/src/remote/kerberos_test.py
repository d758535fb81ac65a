"""Where tickets, cookies and delegation tokens go. The KDC is real, and the servers are mocks."""
import base64
import io
import pathlib
import tempfile
import unittest

from mock_hadoop import MockHdfs, MockYarn, exception
from mock_metastore import I32, REPLY, STRING, STRUCT, MockMetastore, encode, read, table
from mock_server import MockServer, Reply
from real_kdc import kdc, require_kdc
from real_servers import isolate
from remote_case import APPLICATION, SESSION, RemoteCase

TOKEN = "delegation-Token_1"
COOKIE = 'hadoop.auth="u=ada&s=signature"'


def needs_kerberos(server, own=lambda request: None):
    """`own` may answer a request that has logged in."""
    answer = server.answer

    def guarded(request):
        if request.query.get("delegation") == TOKEN:
            return answer(request)
        login = request.headers["Authorization"] or ""
        if not login and request.headers["Cookie"] != COOKIE:
            return Reply(401, headers={"WWW-Authenticate": "Negotiate"})
        assert "user.name" not in request.query
        assert not login or b"LAB.TEST" in base64.b64decode(login.removeprefix("Negotiate "))
        reply = own(request) or answer(request)
        reply.headers["Set-Cookie"] = f"{COOKIE}; HttpOnly"
        return reply

    server.answer = guarded
    return server


class Kerberos(RemoteCase):
    @classmethod
    def setUpClass(cls):
        folder = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.ticket = cls.enterClassContext(kdc(folder, ["HTTP/127.0.0.1"]))

    def setUp(self):
        super().setUp()
        self.variables.update(self.ticket)
        self.hdfs = self.enterContext(needs_kerberos(MockHdfs(), lambda request: (
            Reply(200, {"Token": {"urlString": TOKEN}}) if "TOKEN" in request.query["op"]
            else None)))
        for name, content in SESSION.items():
            self.hdfs.put(f"/logs/{name}", content)
        self.url = f"webhdfs://{self.hdfs.address}/logs"

    def test_one_login_and_one_token_serve_all_files(self):
        told = self.ingest(self.url)
        self.assert_same_as_local(SESSION)
        self.assertEqual(sum("Authorization" in each.headers for each in self.hdfs.requests), 1)
        self.assertEqual([(each.method, each.query) for each in self.hdfs.requests
                          if "TOKEN" in each.query["op"]],
                         [("GET", {"op": "GETDELEGATIONTOKEN"}),
                          ("PUT", {"op": "CANCELDELEGATIONTOKEN", "token": TOKEN})])
        for request in self.hdfs.data_node.requests:
            self.assertEqual((request.query["delegation"], request.headers["Cookie"],
                              request.headers["Authorization"]), (TOKEN, None, None))
        self.assertNotIn(TOKEN.encode(), told.encode() + self.db.read_bytes())

    def test_an_error_does_not_show_the_token(self):
        self.hdfs.data_node.fault = lambda request, _: exception(
            403, "AccessControlException", f"{request.target} {TOKEN}")
        told = self.ingest(self.url, status=3)
        self.assertIn("delegation=***", told)
        self.assertNotIn(TOKEN, told)

    def test_without_a_ticket_the_error_says_kinit(self):
        self.assert_says(self.ingest(self.url, status=3, KRB5CCNAME="FILE:/nonexistent"),
                         self.url, "kinit")
        self.hdfs.fault = lambda *_: Reply(401, headers={"WWW-Authenticate": "Negotiate"})
        self.assert_says(self.ingest(self.url, status=3), "login was refused", "kinit")

    def test_a_standbys_cookie_does_not_follow_its_redirect(self):
        active = self.enterContext(needs_kerberos(MockYarn({})))
        standby = self.enterContext(needs_kerberos(MockYarn({}), lambda request: (
            Reply(307, headers={"Location": active.url + request.target}))))
        active.know(APPLICATION, state="RUNNING", logAggregationStatus="NOT_START", finishedTime=0)
        active.logs[APPLICATION] = SESSION
        self.assertEqual(len(self.dags(APPLICATION, "--yarn", standby.url)), 5)
        first = active.requests[0].headers
        self.assertEqual((first["Cookie"], first["Authorization"]), (None, None))

    def test_a_metastore_over_http_may_ask_for_it(self):
        (self.folder / "d=1").mkdir()
        metastore = self.enterContext(MockMetastore(table(f"file:{self.folder}", ["d"])))
        metastore.answers["get_table_req"] = lambda _: {0: (STRUCT, {1: (STRUCT, metastore.table)})}

        def answer(request):
            call = io.BytesIO(request.body[4:])
            method, sequence = read(call, STRING), read(call, I32)
            result = metastore.answers[method](read(call, STRUCT))
            return Reply(200, bytes([0x80, 1, 0, REPLY]) + encode(STRING, method)
                         + encode(I32, sequence) + encode(STRUCT, result))

        web = self.enterContext(needs_kerberos(MockServer(answer)))
        recover = ["partitions", "recover", "--metastore", web.url, "--table", "db.t", "--apply"]
        self.assertIn("kinit", self.run_cli(*recover, status=3, KRB5CCNAME="/nonexistent").stderr)
        self.run_cli(*recover)
        self.assertEqual(metastore.names, ["d=1"])
        self.assertEqual({request.path for request in web.requests}, {"/metastore"})


if __name__ == "__main__":
    require_kdc()
    isolate()
    unittest.main()
