# Starts Chromium in the browser's sandbox, with standard input and output as its DevTools pipe.

# Debian's command is a wrapper that needs the host's /etc, so the program behind it comes first.
PATH=/usr/lib/chromium:$PATH
program=$(type -P chromium chromium-browser chromium-headless-shell google-chrome | head -n 1)
if [[ -z $program ]]; then
  echo "chromium is not installed under /usr; install it, for example with: apt install chromium" >&2
  exit 127
fi

rm -rf /tmp/profile /tmp/downloads

# Without its own sandbox, since it is in one that has no network and none of the host's data.
# In one process, which starts sooner and lets one session see into every frame.
off=BackForwardCache,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,InsecureDownloadWarnings,LocalNetworkAccessChecks
off+=,AutofillServerCommunication,MediaRouter,OptimizationHints,PaintHolding,Translate,SpareRendererForSitePerProcess
off+=,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI
off+=,RenderDocument,ProactivelySwapBrowsingInstance
exec "$program" --headless --remote-debugging-pipe --user-data-dir=/tmp/profile --no-startup-window \
  --no-sandbox --no-zygote --single-process --disable-site-isolation-trials \
  --disable-gpu --disable-software-rasterizer --hide-scrollbars --mute-audio --lang=en-US \
  --no-first-run --no-default-browser-check --no-proxy-server --no-pings --password-store=basic \
  --disable-background-networking --disable-component-update --disable-sync --disable-breakpad \
  --disable-extensions --disable-component-extensions-with-background-pages --disable-default-apps \
  --disable-field-trial-config --disable-background-timer-throttling --disable-auto-reload \
  --allow-pre-commit-input --disable-features="$off" \
  3<&0 4>&1 </dev/null >&2
