// Tells Python whose tab this is, and writes the settings into the address bar without a new entry in the history.

import { component, unanswered } from "./kit.js";

// The token is the browser's, for this server alone: a cookie would go to every port. The others are the tab's.
const TOKEN = "cluster-explorer token";
const TAB = "cluster-explorer tab";
const QUERY = "cluster-explorer query";

/**
 * Where the browser forbids storage, work lasts as long as the page.
 * @param {"localStorage" | "sessionStorage"} kind
 * @returns {Record<string, string | undefined>}
 */
function storage(kind) {
  try {
    return window[kind] ?? {};
  } catch {
    return {};
  }
}

const browser = storage("localStorage");
const tab = storage("sessionStorage");

function newToken() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @type {string | null} */
let query = null; // that of the work on the screen

function showQuery() {
  if (query !== null) history.replaceState(history.state, "", `${location.pathname}?${query}`);
}

// With a change of page, Streamlit writes an address that lacks the query, sometimes in a second entry of the history.
history.pushState = (state, title, url) => {
  if (new URL(url ?? "", location.href).pathname === location.pathname) return;
  History.prototype.pushState.call(history, state, title, url);
  showQuery();
};
addEventListener("popstate", showQuery);

export default component((_, send) => {
  let greeted = false;
  const greet = () => {
    greeted = true;
    browser[TOKEN] ??= newToken();
    const address = location.search.slice(1);
    send({ token: browser[TOKEN], tab: tab[TAB], query: tab[QUERY], address, unanswered: [...unanswered] });
  };

  // After a restart or a long sleep the server has no session, and Streamlit would spend the next click finding out.
  const connection = "data-test-connection-state";
  const app = document.querySelector(`[${connection}]`);
  const observer = new MutationObserver(() => app?.getAttribute(connection) === "CONNECTED" && greet());
  if (app) observer.observe(app, { attributeFilter: [connection] });

  return {
    /** @param {{query: string | null, tab: string, token: string | null}} data `query` is null until Python knows us. */
    update(data) {
      if (data.query === null) {
        if (!greeted) greet();
        return;
      }
      if (data.token) browser[TOKEN] = data.token;
      tab[TAB] = data.tab;
      tab[QUERY] = data.query;
      query = data.query;
      showQuery();
    },
    close: () => observer.disconnect(),
  };
});
