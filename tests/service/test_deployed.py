"""The service as it is deployed: on a server that wants a password, with sites and webhooks behind TLS."""

import json
import ssl
import subprocess
from pathlib import Path

from psycopg.conninfo import make_conninfo

from tests.service.support import SHIPS, Service, fleet, until
from tests.support.postgres import sql, temporary_cluster
from tests.support.site import Site


def certificate(folder):
    pem = folder / "loopback.pem"
    subject = ["-subj", "/CN=loopback", "-addext", "subjectAltName=IP:127.0.0.1"]
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject, "-keyout", pem, "-out", pem]
    subprocess.run(command, check=True, capture_output=True)
    return pem


def with_passwords(cluster):
    """The URL of a database whose owner is no superuser. It, and any role that it makes, must give a password."""
    admin = cluster.start()
    sql(admin, "CREATE ROLE analyst LOGIN CREATEROLE PASSWORD 'open sesame'")
    sql(admin, "CREATE DATABASE desk OWNER analyst")
    [(rules,)] = sql(admin, "SHOW hba_file")
    Path(rules).write_text("local all tabletrail trust\nlocal all all scram-sha-256\n")
    sql(admin, "SELECT pg_reload_conf()")
    return make_conninfo(cluster.url("desk"), user="analyst", password="open sesame")


def test_a_crawl_a_query_an_export_and_a_webhook(tmp_path):
    pem, tls = certificate(tmp_path), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    site = Site(fleet(SHIPS[:5]) | {"/hook": ""}, tls=tls)
    with (
        temporary_cluster() as cluster,
        Service(with_passwords(cluster), "--allow-private", env={"SSL_CERT_FILE": str(pem)}) as service,
    ):
        service.crawl("secure", site.url("/"))
        service.send("PUT", "/api/sites/secure/schedule", {"every": "1w", "webhook": site.url("/hook")}).json()
        site.pages.update(fleet())
        service.result(service.post("/api/sites/secure/runs"))
        [message] = until(lambda: [request.body for request in site.requests if request.path == "/hook"])
        assert json.loads(message)["added"] == 4
        assert service.sql("secure", "SELECT count(*) FROM voyages").json()["rows"] == [[18]]
        filtered = service.get("/api/sites/secure/export", format="jsonl", relation="ships", where="built=1905")
        assert json.loads(filtered.body)["ship"] == "Fulmar"
        assert "open sesame" not in service.log
    site.close()
