"""PACKAGE-NAME is a composition function. It labels every resource that the steps before it composed."""

import argparse
import os

from crossplane.function import response, runtime
from crossplane.function.proto.v1 import run_function_pb2_grpc


class Labeller(run_function_pb2_grpc.FunctionRunnerService):
    async def RunFunction(self, request, _context):
        answer = response.to(request)
        for child in answer.desired.resources.values():
            labels = child.resource.get_or_create_struct("metadata").get_or_create_struct("labels")
            labels["example.org/seen-by"] = "PACKAGE-NAME"
        return answer


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--address", default="0.0.0.0:9443", help="where to listen")
    parser.add_argument("--insecure", action="store_true", help="serve without TLS, for development")
    flags = parser.parse_args()
    certificates = runtime.load_credentials(os.environ.get("TLS_SERVER_CERTS_DIR"))
    runtime.serve(Labeller(), flags.address, creds=certificates, insecure=flags.insecure)
