/** Checks of the servers and tables that say what to fix. They change nothing. */
@NullMarked
package dev.footfall.doctor;

import org.jspecify.annotations.NullMarked;
