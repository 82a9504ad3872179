/** Theme and language. Both are kept in cookies, so that the server draws the next page right. */

const YEAR_SECONDS = 365 * 24 * 3600;

export function offerTheme(toggle) {
  const root = document.documentElement;
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : systemIsDark.matches);
  const showState = () => toggle.setAttribute("aria-pressed", isDark());

  toggle.addEventListener("click", () => {
    const theme = isDark() ? "light" : "dark";
    root.dataset.theme = theme;
    document.cookie = `shopclerk_theme=${theme}; max-age=${YEAR_SECONDS}; path=/; samesite=lax`;
    showState();
  });
  systemIsDark.addEventListener("change", showState);
  showState();
}

export function offerLanguages(select) {
  select.addEventListener("change", () => {
    location.replace(`?${new URLSearchParams({ language: select.value })}`);
  });
}
