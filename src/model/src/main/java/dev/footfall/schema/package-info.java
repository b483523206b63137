/**
 * Describes the event table, views and their rows, in forms that need neither the SQL compiler nor
 * the engine. The client can therefore read rows, and an upgrade can be planned, from stored
 * descriptions alone. Several of these records are stored as JSON, so the names of their components
 * must not change.
 */
@NullMarked
package dev.footfall.schema;

import org.jspecify.annotations.NullMarked;
