"""A TCP relay in front of a database, which counts round trips and can cut or stall them."""

import socket
import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit


class Wire:
    def __init__(self, store, latency=0.0):
        self._port, self._latency = urlsplit(store).port, latency
        self._listener, self._ends = socket.create_server(("127.0.0.1", 0)), []
        self.url = store.replace(f":{self._port}/", f":{self._listener.getsockname()[1]}/")
        self.round_trips, self.flowing = 0, threading.Event()
        self.flowing.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while client := self._listener.accept()[0]:
                try:
                    server = socket.create_connection(("127.0.0.1", self._port))
                except OSError:
                    client.close()
                    continue
                self._ends += [client, server]
                answered = threading.Event()
                for ends in (client, server, answered, True), (server, client, answered, False):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._relay, args=ends, daemon=True).start()

    def _relay(self, source, sink, answered, is_asking):
        with suppress(OSError):
            while data := source.recv(1 << 20):
                if not is_asking:
                    answered.set()
                elif answered.is_set():
                    answered.clear()
                    self.round_trips += 1
                    time.sleep(self._latency)
                self.flowing.wait()
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def cut(self):
        while self._ends:
            with suppress(OSError), self._ends.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    def close(self):
        self._listener.close()
        self.flowing.set()
        self.cut()
