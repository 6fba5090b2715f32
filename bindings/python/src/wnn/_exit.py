"""Destroys objects before the interpreter ends."""

import atexit
import os
import weakref
from typing import Any


def destroyed_at_exit() -> "weakref.WeakSet[Any]":
    """A set whose members get `destroy()` at exit. Of several sets, the last to be made goes first."""
    members: weakref.WeakSet[Any] = weakref.WeakSet()

    @atexit.register
    def destroy_members() -> None:
        for member in list(members):
            member.destroy()

    if hasattr(os, "register_at_fork"):
        # A forked child has none of the threads that destroying would wait for.
        os.register_at_fork(after_in_child=members.clear)
    return members
