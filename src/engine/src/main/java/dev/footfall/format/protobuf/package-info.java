/**
 * Reads and writes Protobuf with the library's dynamic messages. Only the descriptor is taken from
 * a user's generated class, so that class may be built for any version of the library.
 */
@NullMarked
package dev.footfall.format.protobuf;

import org.jspecify.annotations.NullMarked;
