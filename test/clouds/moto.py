"""Runs moto's server, with an ID of its own for each RDS instance: moto gives all the same."""

import uuid

from moto import server
from moto.rds.models import DBInstance

construct = DBInstance.__init__


def construct_with_own_id(self, *args, **kwargs):
    construct(self, *args, **kwargs)
    self.dbi_resource_id = "db-" + uuid.uuid4().hex[:26].upper()


DBInstance.__init__ = construct_with_own_id
server.main(["--host", "127.0.0.1", "--port", "0"])
