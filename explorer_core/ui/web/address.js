// Writes the settings into the address bar, without a new entry in the history.

import { component } from "./kit.js";

export default component(() => ({
  /** @param {{query: string}} data */
  update({ query }) {
    history.replaceState(history.state, "", `${location.pathname}?${query}`);
  },
}));
