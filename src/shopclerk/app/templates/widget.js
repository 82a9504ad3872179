/**
 * Adds Shopclerk's chat to a page: a button in a shadow root, and the chat page in a frame.
 *
 * A browser may deny that frame both cookies and storage, so this script keeps what it must
 * remember, in the storage of the shop's own site.
 */
(() => {
  "use strict";

  const SHOP = {{ shop | tojson }};
  const STYLES = {{ styles | tojson }};

  // What the visitor has typed stays in its tab.
  const UNSENT = ["draft", "attempt"];
  const STORAGE_KEY = "shopclerk.widget";
  const KEPT_FOR_MS = 30 * 24 * 3600 * 1000;
  const EXPIRY_NOTICE_EVERY_MS = 30 * 1000;
  const FILLS_THE_SCREEN = matchMedia("(max-width: 520px), (max-height: 480px)");
  const BUBBLE = "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-6l-5 4v-4H6a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z";
  const CROSS = "m6 6 12 12M18 6 6 18";

  const { src: scriptUrl, dataset: options } = document.currentScript;

  /** Values in one of the page's storages. Where even that is denied, they last for this page. */
  class StoredValues {
    #storage;
    #unsaved = {};

    constructor(storage) {
      this.#storage = storage;
    }

    get values() {
      try {
        const { until, values } = JSON.parse(window[this.#storage].getItem(STORAGE_KEY));
        return until > Date.now() ? values : {};
      } catch {
        return this.#unsaved;
      }
    }

    keep(key, value) {
      const values = { ...this.values, [key]: value ?? undefined };
      try {
        const until = Date.now() + KEPT_FOR_MS;
        window[this.#storage].setItem(STORAGE_KEY, JSON.stringify({ until, values }));
      } catch {
        this.#unsaved = values;
      }
    }
  }

  class Widget {
    #site = new StoredValues("localStorage");
    #tab = new StoredValues("sessionStorage");
    #token = options.token || null;
    #language = chooseLanguage();
    #words = SHOP.words[this.#language];
    #frame = null;
    #port = null;
    #unread = 0;
    #toldOfExpiryAt = 0;

    #host = document.createElement("shopclerk-widget");
    #badge = element("span", { class: "badge", "aria-hidden": "true" });
    #status = element("span", { class: "status", role: "status" });
    #launcher = element(
      "button",
      { class: "launcher", "aria-haspopup": "dialog" },
      icon("bubble", BUBBLE),
      icon("cross", CROSS),
      this.#badge,
    );
    #closer = element("button", { "aria-label": this.#words.close }, icon("cross", CROSS));
    #panel = element(
      "dialog",
      { class: "panel", "aria-label": this.#say("title") },
      // In view until the chat has loaded, so that it can be left even if it never does.
      element("header", {}, element("b", {}, SHOP.name), this.#closer),
      element("p", {}, this.#words.loading),
    );

    constructor() {
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(STYLES);
      const root = this.#host.attachShadow({ mode: "open" });
      root.adoptedStyleSheets = [sheet];
      const side = options.position === "left" ? "left" : "right";
      const widget = element("div", { class: `widget ${side}`, lang: this.#language });
      widget.style.setProperty("--brand", SHOP.colour);
      widget.style.setProperty("--on-brand", SHOP.textColour);
      widget.append(this.#launcher, this.#panel, this.#status);
      root.append(widget);

      this.#launcher.onclick = () => (this.#panel.open ? this.close() : this.open());
      this.#closer.onclick = () => this.close();
      this.#panel.onclose = () => this.#noteState();
      widget.onkeydown = ({ key }) => {
        if (key === "Escape") this.close();
      };
      visualViewport.addEventListener("resize", () => this.#fitAboveKeyboard());
      visualViewport.addEventListener("scroll", () => this.#fitAboveKeyboard());
      window.addEventListener("storage", ({ key }) => {
        if (key === STORAGE_KEY) this.#tell({ type: "kept", kept: this.#site.values });
      });
    }

    mount() {
      // Beside the body, which a page may replace, or transform so that nothing in it stays fixed.
      document.documentElement.append(this.#host);
      this.#panel.open = Boolean(this.#tab.values.isOpen) && !FILLS_THE_SCREEN.matches;
      if (this.#panel.open || this.#site.values.listenUntil > Date.now()) {
        afterPageLoad(() => this.#frame ?? this.#load());
      }
      this.#noteState();
    }

    open() {
      if (this.#panel.open) return;
      if (FILLS_THE_SCREEN.matches) this.#panel.showModal();
      else this.#panel.show();
      if (!this.#panel.classList.contains("ready")) this.#load({ takesFocus: true });
      this.#noteState();
      this.#focusChat();
    }

    close() {
      if (!this.#panel.open) return;
      this.#panel.close();
      this.#launcher.focus();
    }

    /** Null signs the customer out. */
    identify(token) {
      if (token === this.#token) return;
      this.#token = token;
      if (!token) for (const key of UNSENT) this.#tab.keep(key, null);
      this.#tell({ type: "token", token });
    }

    #load({ takesFocus = false } = {}) {
      const address = new URL("widget", scriptUrl);
      const theme = options.theme ?? "light";
      address.search = new URLSearchParams({ language: this.#language, theme });
      const frame = element("iframe", { src: address, title: this.#say("title") });
      frame.onload = () => {
        const { port1, port2 } = new MessageChannel();
        this.#port = port1;
        this.#port.onmessage = ({ data }) => this.#hear(data, takesFocus);
        const { draft, attempt } = this.#tab.values;
        const kept = { ...this.#site.values, draft, attempt };
        const start = { kept, token: this.#token, isOpen: this.#panel.open };
        frame.contentWindow.postMessage(start, address.origin, [port2]);
      };
      this.#frame?.remove();
      this.#frame = frame;
      this.#panel.append(frame);
    }

    #hear(message, takesFocus) {
      switch (message.type) {
        case "ready":
          this.#panel.classList.add("ready");
          if (takesFocus) this.#focusChat();
          break;
        case "keep":
          (UNSENT.includes(message.key) ? this.#tab : this.#site).keep(message.key, message.value);
          break;
        case "unread":
          this.#unread = message.count;
          this.#showState();
          break;
        case "close":
          this.close();
          break;
        case "expired":
          this.#token = null;
          // A shop that answers with another bad token must not be asked in a tight loop.
          if (Date.now() - this.#toldOfExpiryAt < EXPIRY_NOTICE_EVERY_MS) break;
          this.#toldOfExpiryAt = Date.now();
          window.dispatchEvent(new Event("shopclerk:expired"));
      }
    }

    #tell(message) {
      this.#port?.postMessage(message);
    }

    #focusChat() {
      if (!this.#panel.open || !this.#panel.classList.contains("ready")) return;
      this.#frame.focus();
      this.#tell({ type: "focus" });
    }

    #noteState() {
      const isOpen = this.#panel.open;
      if (isOpen !== Boolean(this.#tab.values.isOpen)) this.#tab.keep("isOpen", isOpen);
      this.#tell({ type: "shown", isOpen });
      this.#fitAboveKeyboard();
      this.#showState();
    }

    #showState() {
      const isOpen = this.#panel.open;
      const news = this.#unread && !isOpen ? this.#say("unread") : "";
      const label = this.#say(isOpen ? "close" : "open");
      this.#launcher.setAttribute("aria-expanded", isOpen);
      this.#launcher.setAttribute("aria-label", news ? `${label}. ${news}` : label);
      this.#launcher.title = label;
      this.#badge.textContent = news && this.#unread;
      if (this.#status.textContent !== news) this.#status.textContent = news;
    }

    /** A phone's keyboard covers the page without making it any shorter. */
    #fitAboveKeyboard() {
      const { height, offsetTop, scale } = visualViewport;
      this.#panel.style.setProperty("--visible-height", scale === 1 ? `${height}px` : "");
      this.#panel.style.setProperty("--visible-top", scale === 1 ? `${offsetTop}px` : "");
    }

    #say(key) {
      const values = { shop: SHOP.name, count: this.#unread };
      return this.#words[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
    }
  }

  /** A page's load event waits for its frames, so a slow Shopclerk would hold up the shop. */
  function afterPageLoad(work) {
    if (document.readyState === "complete") setTimeout(work);
    else window.addEventListener("load", () => setTimeout(work), { once: true });
  }

  function chooseLanguage() {
    const wanted = [options.language, document.documentElement.lang, ...navigator.languages];
    const languages = wanted.map((tag) => tag?.split(/[-_]/)[0].toLowerCase());
    return languages.find((each) => SHOP.languages.includes(each)) ?? SHOP.languages[0];
  }

  function element(tag, attributes, ...children) {
    const node = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  }

  function icon(name, outline) {
    const [svg, path] = ["svg", "path"].map((tag) =>
      document.createElementNS("http://www.w3.org/2000/svg", tag),
    );
    svg.setAttribute("class", name);
    svg.setAttribute("viewBox", "0 0 24 24");
    svg.setAttribute("aria-hidden", "true");
    path.setAttribute("d", outline);
    svg.append(path);
    return svg;
  }

  // The browser enforces the same list on the frame. This check spares visitors a dead button.
  const here = [location.origin, `${location.protocol}//${location.hostname}:*`];
  if (!here.some((origin) => SHOP.origins.includes(origin))) {
    console.warn(`Shopclerk: add "${location.origin}" to origins under [widget] in shop.toml.`);
    return;
  }

  // A site that swaps pages without loading them runs each new page's tag.
  if (window.Shopclerk?.signIn) {
    if ("token" in options) window.Shopclerk.signIn(options.token);
    return;
  }

  const start = () => {
    if (window.Shopclerk?.signIn) return;
    const widget = new Widget();
    widget.mount();
    window.Shopclerk = Object.freeze({
      open: () => widget.open(),
      close: () => widget.close(),
      signIn: (token) => widget.identify(token || null),
      signOut: () => widget.identify(null),
    });
    window.dispatchEvent(new Event("shopclerk:ready"));
  };
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
})();
