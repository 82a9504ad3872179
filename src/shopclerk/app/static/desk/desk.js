/** What every desk page does. */

import { offerTheme } from "../js/preferences.js";
import { sendForms } from "./forms.js";
import { keepTypedText } from "./kept-text.js";
import { keepCurrent } from "./live.js";

sendForms();
keepTypedText();
keepCurrent();

const themeToggle = document.getElementById("theme");
if (themeToggle) offerTheme(themeToggle);
