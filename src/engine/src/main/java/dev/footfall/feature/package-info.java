/**
 * Compiled definitions: immutable, serializable, and free of any engine. An <em>event row</em>
 * holds the table's fields and then its computed columns; a <em>group row</em> holds a view's keys
 * and then its measures. Every expression reads one of the two.
 */
@NullMarked
package dev.footfall.feature;

import org.jspecify.annotations.NullMarked;
