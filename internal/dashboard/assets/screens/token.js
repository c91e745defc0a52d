// Asks for a token.

import { element } from "../../dom.js";
import { field, form, guide, heading, input, notice } from "../parts/controls.js";

export class TokenScreen {
  title = "Sign in";

  /** `why` says what was wrong with the last one, if anything. */
  constructor(why, onToken) {
    const secret = input({
      type: "password",
      required: "",
      pattern: "[ -~]+",
      title: "Letters, digits and punctuation, without accents",
    });
    this.node = element(
      "section",
      { id: "login", class: "card stack" },
      element(
        "div",
        {},
        heading("This server needs a token"),
        guide(
          "A read token lets you look and predict; a write token lets you do everything. ",
          "It is kept until this tab is closed.",
        ),
      ),
      why !== "" && element("div", { role: "alert" }, notice("bad", why)),
      form({ submit: "Continue", action: () => onToken(secret.value.trim()) }, field("Token", secret)),
    );
  }
}
