"""Times calls of the Python client.

Usage: client.py ADDRESS

Each line of input is a JSON list of a method's name, its arguments and its keywords. Each line of
output is the seconds that the call took, with its whole answer read.
"""

import json
import sys
import time
from collections import deque
from collections.abc import Iterator

from facetry import Client


def main() -> None:
    with Client(sys.argv[1]) as client:
        # The channel connects at its first call.
        client.status()
        for line in sys.stdin:
            method, args, keywords = json.loads(line)
            start = time.perf_counter()
            answer = getattr(client, method)(*args, **keywords)
            if method == "watch":
                next(answer)
                answer.close()
            elif isinstance(answer, Iterator):
                deque(answer, maxlen=0)
            print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main()
