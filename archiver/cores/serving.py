"""What runs in a worker process. It answers each call on its input with the result or the error."""

import gc
import os
import pickle
import threading
import traceback
from queue import SimpleQueue


def _listen(calls: SimpleQueue[bytes]) -> None:
    """The input ends when the parent does, however it dies. Leave at once then, also in mid-call."""
    try:
        with os.fdopen(os.dup(0), "rb") as given:
            while True:
                calls.put(pickle.load(given))
    finally:
        os._exit(0)


def _serve() -> None:
    gc.set_threshold(50_000)  # as in the command itself
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints is no answer
    calls: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=[calls], daemon=True).start()
    answer = b"ready\n"
    while True:
        try:
            answers.write(answer)
            answers.flush()
        except BrokenPipeError:
            os._exit(0)
        try:
            function, arguments = pickle.loads(calls.get())
            answer = pickle.dumps((function(*arguments), None))
        except Exception as error:
            error.add_note(traceback.format_exc())
            answer = pickle.dumps((None, error))


if __name__ == "__main__":
    _serve()
