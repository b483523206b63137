/** Public: unit tests of definitions, with no servers and any test framework. */
@NullMarked
package dev.footfall.testing;

import org.jspecify.annotations.NullMarked;
