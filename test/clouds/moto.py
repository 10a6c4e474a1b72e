"""Runs moto's server, with some repairs.

Each RDS instance gets an ID of its own, where moto gives all the same. Requests are answered one at a time, since
moto's state has no locks. Connections are kept open, as AWS keeps them. And two questions about moto's own code, which
it asks again for every request, are answered once.
"""

import functools
import io
import os
import threading
import uuid

from moto import backends
from moto.core import responses
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from moto.rds.models import DBInstance
from werkzeug.serving import WSGIRequestHandler, run_simple
from werkzeug.test import run_wsgi_app
from werkzeug.wsgi import get_input_stream

construct = DBInstance.__init__
turn = threading.Lock()
modules = list(backends.list_of_moto_modules())


def construct_with_own_id(self, *args, **kwargs):
    construct(self, *args, **kwargs)
    self.dbi_resource_id = "db-" + uuid.uuid4().hex[:26].upper()


class Handler(WSGIRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def handle_expect_100(self):
        super().handle_expect_100()
        self.wfile.flush()
        return True

    def run_wsgi(self):
        environ = self.make_environ()
        environ["wsgi.input"] = io.BytesIO(get_input_stream(environ).read())
        with turn:
            parts, status, headers = run_wsgi_app(self.server.app, environ, buffered=True)
        body = b"".join(parts)
        if self.command != "HEAD":
            headers["Content-Length"] = len(body)
        self.send_response_only(int(status.split()[0]))
        for name, value in headers:
            self.send_header(name, value)
        if "Date" not in headers:
            self.send_header("Date", self.date_time_string())
        self.end_headers()
        self.wfile.write(body)


def answer_or_fail(environ, start_response):
    try:
        return moto(environ, start_response)
    except Exception as error:
        start_response("500 Internal Server Error", [])
        return [repr(error).encode()]


DBInstance.__init__ = construct_with_own_id
backends.list_of_moto_modules = lambda: modules
responses.method_names_from_class = functools.cache(responses.method_names_from_class)
os.environ["MOTO_PORT"] = "0"
moto = DomainDispatcherApplication(create_backend_app)
run_simple("127.0.0.1", 0, answer_or_fail, threaded=True, request_handler=Handler)
