// Runs from the head of a page that uses Python, which then starts while the text is laid out.

import { savesData } from "./runtime/downloads.ts";
import { startAhead } from "./runtime/python.ts";

if (!savesData) startAhead();
