/**
 * The public API for unit tests of a definitions file. {@link dev.footfall.testing.FeatureDriver}
 * needs no servers, and works with any test framework.
 */
@NullMarked
package dev.footfall.testing;

import org.jspecify.annotations.NullMarked;
