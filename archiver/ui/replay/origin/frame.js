// Starts pywb's service worker, shows the archived page under it, and tells the app where the visitor goes.
const {source, time, url, app} = document.body.dataset;
const prefix = `${location.origin}/${source}/`;
const frame = document.querySelector("iframe");

async function start() {
  const workers = navigator.serviceWorker;
  await workers.register("/static/sw.js?replayPrefix=", {scope: "/"});
  const {active} = await workers.ready;
  const added = new Promise(resolve => {
    workers.onmessage = ({data}) => data.msg_type === "collAdded" && data.name === source && resolve();
  });
  active.postMessage({
    msg_type: "addColl", name: source, type: "live", file: {sourceUrl: "proxy:"}, skipExisting: true,
    extraConfig: {
      prefix: "", isLive: false, noPostToGet: true, baseUrl: prefix, baseUrlAppendReplay: true,
      archivePrefix: prefix, archiveMod: "ir_",
    },
  });
  await added;
  frame.contentWindow.location.replace(`${prefix}${time}mp_/${url}`);
}

// From the frame's own address, so that it also works for an image or a file.
function report() {
  const place = frame.contentWindow.location.href.match(/\/(\d*)[a-z]{2}_\/(.+)$/);
  if (place) parent.postMessage({time: place[1], url: place[2]}, app);
}

frame.addEventListener("load", report);
addEventListener("message", ({data}) => ["replace-url", "hashchange"].includes(data?.wb_type) && report());
start().catch(error => {
  frame.hidden = true;
  document.getElementById("insecure").hidden = isSecureContext;
  document.querySelector("main").hidden = false;
  throw error;
});
