"""The requests that a walk wants answered, in the order to send them."""

from collections import OrderedDict

from tabletrail.graph.requests import Request, is_form_key


class RequestQueue:
    """Plain requests go first come, first served.

    Form requests share a session on the server, so they go one at a time and newest first. Each is then sent from the
    page that the session has only just shown.
    """

    def __init__(self) -> None:
        self.asked: dict[str, Request] = {}
        """Every request so far, by its key."""
        self._plain: OrderedDict[str, None] = OrderedDict()
        self._forms: OrderedDict[str, None] = OrderedDict()
        self._taken: set[str] = set()
        self._taken_form = ""

    def __len__(self) -> int:
        return len(self._plain) + len(self._forms)

    def add(self, request: Request) -> None:
        """Queues a new request. A form request that is still waiting takes the newer route, and goes next."""
        if request.key in self._forms:
            self.put_first(request._replace(depth=self.asked[request.key].depth))
        elif request.key in self.asked:
            return
        elif is_form_key(request.key):
            self.put_first(request)
        else:
            self.asked[request.key] = request
            self._plain[request.key] = None

    def put_first(self, request: Request) -> None:
        """Makes a request the next, even one that was answered before, unless it is under way."""
        if request.key not in self._taken:
            self.asked[request.key] = request
            waiting = self._forms if is_form_key(request.key) else self._plain
            waiting[request.key] = None
            waiting.move_to_end(request.key, last=False)

    def take(self, most: int) -> list[Request]:
        keys = []
        if self._forms and not self._taken_form and most > 0:
            self._taken_form = self._forms.popitem(last=False)[0]
            keys.append(self._taken_form)
        while self._plain and len(keys) < most:
            keys.append(self._plain.popitem(last=False)[0])
        self._taken.update(keys)
        return [self.asked[key] for key in keys]

    def release(self, key: str) -> None:
        """A request that was taken is no longer under way."""
        self._taken.discard(key)
        if key == self._taken_form:
            self._taken_form = ""
