#!/bin/sh
# Makes sure that the browser test has a Chromium.
if command -v chromium || command -v chromium-browser || command -v google-chrome; then
  exit 0
elif [ "$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then
  apt-get update -qq && apt-get install -qq --no-install-recommends chromium >/dev/null
else
  playwright install --only-shell chromium
fi
