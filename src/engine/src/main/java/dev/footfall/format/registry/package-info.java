/**
 * Talks to a schema registry that has Confluent's REST API. An answer that a schema does not exist
 * is kept apart from every failure to get an answer, because only the first may reject a record.
 */
@NullMarked
package dev.footfall.format.registry;

import org.jspecify.annotations.NullMarked;
