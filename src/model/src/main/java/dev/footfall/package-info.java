/** What every package shares: the one exception that is shown to users without a stack trace. */
@NullMarked
package dev.footfall;

import org.jspecify.annotations.NullMarked;
