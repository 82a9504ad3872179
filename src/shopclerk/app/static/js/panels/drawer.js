/** Lends a side panel to a modal dialog, on a screen that has no room for it beside the chat. */

export class Drawer {
  #dialog;
  #giveBack = null;

  constructor(dialog) {
    this.#dialog = dialog;
    dialog.addEventListener("close", () => {
      if (!dialog.open) this.close();
    });
    dialog.addEventListener("click", ({ target }) => {
      if (target === dialog || target.closest(".closes-drawer")) this.close();
    });
  }

  offer(panel, opener) {
    opener.setAttribute("aria-haspopup", "dialog");
    opener.addEventListener("click", () => this.#open(panel));
    window.addEventListener("resize", () => {
      const hasRoom = opener.offsetParent === null;
      if (hasRoom && this.#dialog.contains(panel)) this.close();
    });
  }

  close() {
    this.#dialog.close();
    this.#giveBack?.();
    this.#giveBack = null;
  }

  #open(panel) {
    this.close();
    const place = document.createComment("");
    panel.replaceWith(place);
    this.#giveBack = () => place.replaceWith(panel);
    this.#dialog.setAttribute("aria-label", panel.getAttribute("aria-label"));
    this.#dialog.append(panel);
    this.#dialog.showModal();
  }
}
