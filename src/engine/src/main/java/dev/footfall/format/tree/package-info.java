/**
 * Holds a record as a tree of plain values, which is what every binary format reads and writes. A
 * tree means what its JSON text means, except that its times are typed.
 *
 * <p>An object is a {@code Map} with text keys, and an array is a {@code List}. A leaf is null, a
 * scalar of a {@link dev.footfall.value.ValueType}, or a {@link dev.footfall.format.tree.Leaf}.
 */
@NullMarked
package dev.footfall.format.tree;

import org.jspecify.annotations.NullMarked;
