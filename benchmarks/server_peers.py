"""What `tactful serve` is set beside. Usage: python benchmarks/server_peers.py {empty,toxic-bert} PORT"""

import sys

import numpy as np
import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route


def serve_empty(port):
    async def empty(request):
        return JSONResponse({})

    app = Starlette(routes=[Route("/v1/check", empty, methods=["POST"])])
    uvicorn.run(app, port=port, access_log=False, log_level="error")


def serve_toxic_bert(port):
    """Behind tactful's own server, so that its requests are batched too. It gives no spans."""
    from toxic_bert import ToxicBert

    import tactful
    from tactful.scorers.base import NO_SPANS, Reading
    from tactful.service.server import serve

    fast, peer = tactful.load("fast"), ToxicBert()

    class Scorer:
        categories = ()

        def read(self, posts, language, threads):
            said, scores = fast.scorer.predict(posts), peer(posts)
            said.probabilities[:] = np.column_stack((1 - scores, scores))
            return Reading(said, lambda: np.empty((len(posts), 0)), lambda rows: NO_SPANS)

    serve(tactful.Detector(Scorer(), fast.manifest), "127.0.0.1", port, None, None, 256, None)


if __name__ == "__main__":
    {"empty": serve_empty, "toxic-bert": serve_toxic_bert}[sys.argv[1]](int(sys.argv[2]))
