package dev.footfall.feature;

import dev.footfall.schema.Expression;
import java.io.Serializable;

/**
 * A join with UNNEST, which repeats a row for each element of an array, or each entry of a map.
 *
 * @param cell the index of the cell that receives the element. An entry is a ROW of its key and
 *     value.
 * @param outer whether a row with no element is kept, with NULL in that cell
 */
public record Unnest(Expression collection, int cell, boolean outer) implements Serializable {}
