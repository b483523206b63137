/**
 * From records to accepted events: decoding, projection, dead letters and watermarks where records
 * are read, then duplicates and the index in the stage keyed by user. Every record that is read is
 * counted as exactly one of accepted, duplicate and rejected.
 */
@NullMarked
package dev.footfall.pipeline.intake;

import org.jspecify.annotations.NullMarked;
