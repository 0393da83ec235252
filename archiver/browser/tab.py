"""The page's frames and workers, each prepared before its first script runs."""

import asyncio
from importlib.resources import files
from typing import Any, NamedTuple

from archiver.browser.chromium import HEIGHT, WIDTH
from archiver.browser.protocol import Connection, Json

REPORT = "__archiverReport"
ISOLATED = "archiver"  # the name of a world that the page's scripts cannot reach
ATTACH: Json = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}

_SCOPE, _DOCUMENT = (
    files(__package__).joinpath(name).read_text("utf-8") for name in ("scope.js", "document.js")
)


class Realm(NamedTuple):
    """Where a script can be run: a frame's world, or a worker."""

    session: str
    context: int = 0


class Tab:
    def __init__(self, connection: Connection, seed: int, is_replay: bool) -> None:
        self.context = self.session = self.main_frame = ""
        self.workers: dict[str, Realm] = {}  # by session
        self.changes = 0  # how many frames and workers have begun
        self._connection, self._is_replay = connection, is_replay
        self._scope = f"({_SCOPE})({seed:d});"
        self._realms: dict[tuple[str, str], Realm] = {}  # by frame and world
        self._sessions: set[str] = set()
        self._is_open = asyncio.Event()

    async def open(self) -> None:
        send, call = self._connection.send, self._connection.call
        send("Fetch.enable")  # for the whole browser, so that no kind of target can pass it by
        send("Target.setAutoAttach", **ATTACH)
        self.context = (await call("Target.createBrowserContext")).get("browserContextId", "")
        send("Browser.setDownloadBehavior", behavior="deny", browserContextId=self.context)
        send("Target.createTarget", url="about:blank", browserContextId=self.context)
        await self._is_open.wait()
        await call("Runtime.runIfWaitingForDebugger", self.session)

    def frames(self, world: str = "") -> dict[str, Realm]:
        """By the frames' ids, the main one first."""
        found = [(frame, realm) for (frame, name), realm in self._realms.items() if name == world]
        return dict(sorted(found, key=lambda item: item[0] != self.main_frame))

    async def evaluate(self, realm: Realm, script: str, is_gesture: bool = False) -> Any:
        """The value of an expression; None if it throws, or if the frame is gone."""
        outcome = await self._connection.call(
            "Runtime.evaluate",
            realm.session,
            userGesture=is_gesture,
            expression=script,
            awaitPromise=True,
            returnByValue=True,
            **({"contextId": realm.context} if realm.context else {}),
        )
        return None if "exceptionDetails" in outcome else outcome.get("result", {}).get("value")

    def stop_scripts(self) -> None:
        for session in self._sessions:
            self._connection.send("Emulation.setScriptExecutionDisabled", session, value=True)
            self._connection.send("Runtime.terminateExecution", session)

    def on_event(self, method: str, event: Json, session: str) -> None:
        match method:
            case "Target.attachedToTarget":
                self._prepare(event["sessionId"], event["targetInfo"])
            case "Target.detachedFromTarget":
                self._forget(event["sessionId"])
                self._sessions.discard(event["sessionId"])
                self.workers.pop(event["sessionId"], None)
            case "Runtime.executionContextCreated" if "auxData" in (context := event["context"]):
                self.changes += 1
                world = "" if context["auxData"]["isDefault"] else context["name"] or "other"
                self._realms[context["auxData"]["frameId"], world] = Realm(session, context["id"])
            case "Runtime.executionContextDestroyed":
                self._forget(session, event["executionContextId"])
            case "Runtime.executionContextsCleared":
                self._forget(session)
            case "Page.javascriptDialogOpening":  # "no" to every question, also to leaving the page
                self._connection.send("Page.handleJavaScriptDialog", session, accept=False)

    def _forget(self, session: str, context: int = 0) -> None:
        for name, realm in list(self._realms.items()):
            if realm.session == session and context in (0, realm.context):
                del self._realms[name]

    def _prepare(self, session: str, target: Json) -> None:
        self.changes += 1
        send, kind = self._connection.send, target["type"]
        if kind == "page":
            if self.session or target.get("browserContextId") != self.context:
                send("Target.closeTarget", targetId=target["targetId"])
                return
            self.session, self.main_frame = session, target["targetId"]
            screen = {"width": WIDTH, "height": HEIGHT, "screenWidth": WIDTH, "screenHeight": HEIGHT}
            send("Emulation.setDeviceMetricsOverride", session, deviceScaleFactor=1, mobile=False, **screen)
            send("Emulation.setFocusEmulationEnabled", session, enabled=True)
            self._is_open.set()
        send("Network.enable", session, maxTotalBufferSize=1, maxResourceBufferSize=1, maxPostDataSize=1)
        # Replay has no service workers, so it needs what the page itself asks for.
        send("Network.setBypassServiceWorker", session, bypass=not self._is_replay)
        send("Target.setAutoAttach", session, **ATTACH)
        if kind in ("page", "iframe"):
            self._sessions.add(session)
            send("Page.enable", session)
            if self._is_replay:  # its policy would stop, unseen, a request that escapes it
                send("Page.setBypassCSP", session, enabled=True)
            send("Runtime.enable", session)
            send("Runtime.addBinding", session, name=REPORT, executionContextName=ISOLATED)
            send("Page.addScriptToEvaluateOnNewDocument", session, source=self._scope)
            send("Page.addScriptToEvaluateOnNewDocument", session, source=_DOCUMENT, worldName=ISOLATED)
        elif kind in ("worker", "shared_worker"):
            self.workers[session] = Realm(session)
            send("Runtime.evaluate", session, expression=self._scope)
        if kind != "page":
            send("Runtime.runIfWaitingForDebugger", session)
