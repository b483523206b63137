/**
 * Presents views as Feast knows them: their names and types, the definitions that {@code feast
 * apply} takes, and the requests and answers of Feast's feature server. It follows Feast 0.59. A
 * value has the status {@code PRESENT} only if it is the query's current result.
 */
@NullMarked
package dev.footfall.feast;

import org.jspecify.annotations.NullMarked;
