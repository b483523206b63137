/**
 * Turns the versions of keyed tables into changes for the views. For each key, the state holds
 * exactly what its current version has added to them, so that the same can be taken out.
 */
@NullMarked
package dev.footfall.pipeline.row;

import org.jspecify.annotations.NullMarked;
