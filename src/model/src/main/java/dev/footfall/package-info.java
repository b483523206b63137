/** Holds the exceptions that every package may throw, and that users see without a stack trace. */
@NullMarked
package dev.footfall;

import org.jspecify.annotations.NullMarked;
