"""Publishing a release to the Hugging Face Hub, and reading one back.

Start at `push.push_release` and `fetch.open_release`. This file imports neither, so that a command
on a local folder never loads the Hub client.
"""
