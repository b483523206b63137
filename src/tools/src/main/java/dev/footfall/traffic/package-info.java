/**
 * Generates synthetic shop traffic for the demo, the {@code generate} command and the benchmark.
 * The same arguments always give the same bytes.
 */
@NullMarked
package dev.footfall.traffic;

import org.jspecify.annotations.NullMarked;
