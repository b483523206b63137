/** What can be worked out again from stored events. */
@NullMarked
package dev.footfall.history;

import org.jspecify.annotations.NullMarked;
