/**
 * Holds compiled definitions: views, their features and their measures. They are immutable and
 * serializable, and do not depend on Flink.
 *
 * <p>Every expression reads one of two kinds of row. An <em>event row</em> holds the event table's
 * fields, its computed columns, and then the cells of its joins. A <em>group row</em> holds a
 * view's key columns and then the results of its measures.
 */
@NullMarked
package dev.footfall.feature;

import org.jspecify.annotations.NullMarked;
