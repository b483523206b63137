/**
 * SQL values as plain JDK objects, and their byte and text forms. The byte form sorts as the values
 * do and ends by itself, so aggregates compare and join values without knowing their types.
 */
@NullMarked
package dev.footfall.value;

import org.jspecify.annotations.NullMarked;
