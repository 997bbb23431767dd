// The course's settings, which web/bundle.mjs writes into the scripts.

declare const COURSE_ID: string;
/** The letters that have a colour in formulas. */
declare const COURSE_LETTERS: string;
/** The Python module that answers the lab's page, or "" in a course without one. */
declare const COURSE_LAB: string;
