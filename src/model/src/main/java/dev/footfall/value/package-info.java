/**
 * Represents SQL values as plain JDK objects, and converts them to bytes, text and JSON. The bytes
 * sort in the same order as the values and are self-delimiting, so aggregates can compare and
 * concatenate values without knowing their types.
 */
@NullMarked
package dev.footfall.value;

import org.jspecify.annotations.NullMarked;
