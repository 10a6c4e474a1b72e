"""Runs moto's server, with two repairs.

Each RDS instance gets an ID of its own, where moto gives all the same. Requests are answered one at a time, since
moto's state has no locks.
"""

import threading
import uuid

from moto import server
from moto.moto_server.werkzeug_app import DomainDispatcherApplication
from moto.rds.models import DBInstance

construct = DBInstance.__init__
answer = DomainDispatcherApplication.__call__
turn = threading.Lock()


def construct_with_own_id(self, *args, **kwargs):
    construct(self, *args, **kwargs)
    self.dbi_resource_id = "db-" + uuid.uuid4().hex[:26].upper()


def answer_in_turn(self, environ, start_response):
    with turn:
        return answer(self, environ, start_response)


DBInstance.__init__ = construct_with_own_id
DomainDispatcherApplication.__call__ = answer_in_turn
server.main(["--host", "127.0.0.1", "--port", "0"])
