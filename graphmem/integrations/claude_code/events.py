"""Answers Claude Code's hook events."""

import os
from itertools import groupby
from pathlib import Path

from graphmem.errors import InvalidInputError
from graphmem.integrations.warm.host import HookHost
from graphmem.transfer.claude_code import without_host_text
from graphmem.transfer.warm_folder import Json, short_name


class ClaudeCode(HookHost):
    def search(self, event: Json) -> Json | None:
        """What to print for UserPromptSubmit. SessionStart only gets the memory ready."""
        if event.get("hook_event_name") == "SessionStart":
            if self.client is None:
                self.process.wake()
            return None
        prompt = without_host_text(_text(event, "prompt"))
        context = self.recall(prompt, self.user_id, _project(event))
        answer = {"hookEventName": "UserPromptSubmit", "additionalContext": context}
        return {"hookSpecificOutput": answer} if context else None

    def ingest(self, event: Json) -> None:
        """For Stop and SessionEnd: capture what the transcript has gained."""
        from graphmem.integrations.claude_code.transcript import Transcript, drop_stale_cursors

        path = Path(_text(event, "transcript_path")).expanduser().absolute()
        cursor = self.folder.cursors / f"{short_name(str(path), self.user_id, self.agent_id)}.json"
        transcript = Transcript(path, cursor, _text(event, "session_id"))
        said = transcript.read_new(event.get("last_assistant_message"))
        for session_id, group in groupby(said, lambda one: one.session_id):
            turns = list(group)
            messages = [turn.message for turn in turns]
            self.capture(messages, self.user_id, session_id, _project(event), turns[-1].branch)
        transcript.save_cursor()
        if event.get("hook_event_name") == "SessionEnd":
            drop_stale_cursors(self.folder.cursors)

    def install(self, directory: str | Path | None = None) -> str:
        """Add the hooks and the skill to a .claude folder. Returns what was done, in words."""
        from graphmem.integrations.claude_code.install import install

        return install(self, directory)

    def uninstall(self, directory: str | Path | None = None) -> str:
        from graphmem.integrations.claude_code.install import uninstall

        return uninstall(directory)


def _project(event: Json) -> str | None:
    """The folder that the session began in, as an import has it: `cwd` follows the shell."""
    return os.environ.get("CLAUDE_PROJECT_DIR") or event.get("cwd")


def _text(event: Json, name: str) -> str:
    if not isinstance(value := event.get(name), str):
        raise InvalidInputError(f"the event has no text in {name!r}")
    return value
