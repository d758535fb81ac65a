"""MIT's KDC. It has a fixed port, so call `real_servers.isolate` first."""
import contextlib
import os
import shutil
import socket
import subprocess

from real_servers import give_up, running

REALM = "LAB.TEST"


def require_kdc():
    if not all(shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin")
               for name in ["krb5kdc", "kadmin.local", "kinit"]):
        give_up("run tests/servers/install kerberos to get a KDC")


@contextlib.contextmanager
def kdc(folder, services):
    """Gives the variables of a user who has a ticket. `folder`/keytab has every key."""
    (folder / "krb5.conf").write_text(
        f"[libdefaults]\ndefault_realm = {REALM}\ndns_lookup_kdc = false\nrdns = false\n"
        f"dns_canonicalize_hostname = false\nqualify_shortname = \"\"\nudp_preference_limit = 1\n"
        f"[realms]\n{REALM} = {{\nkdc = 127.0.0.1:88\n}}\n")
    (folder / "kdc.conf").write_text(
        f"[realms]\n{REALM} = {{\ndatabase_name = {folder}/principals\n"
        f"key_stash_file = {folder}/stash\n}}\n")
    variables = {"KRB5_CONFIG": f"{folder}/krb5.conf", "KRB5_KDC_PROFILE": f"{folder}/kdc.conf",
                 "KRB5CCNAME": f"FILE:{folder}/tickets"}

    def run(*words):
        subprocess.run(words, env={**os.environ, **variables}, check=True, capture_output=True)

    run("kdb5_util", "create", "-s", "-P", "master key")
    for name in ["ada", *services]:
        run("kadmin.local", "addprinc", "-randkey", name)
        run("kadmin.local", "ktadd", "-k", folder / "keytab", name)
    with running(["krb5kdc", "-n"], folder / "kdc",
                 lambda: not socket.create_connection(("127.0.0.1", 88)).close(), **variables):
        run("kinit", "-k", "-t", folder / "keytab", "ada")
        yield variables
