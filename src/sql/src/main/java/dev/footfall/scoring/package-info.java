/**
 * Scores rows with ONNX Runtime, for the SQL function {@code PREDICT}.
 *
 * <p>Each distinct model has one native session for as long as these classes are loaded, or until a
 * server retires it, so restarting a task opens no new session. Every other native object is closed
 * within the call that created it.
 */
@NullMarked
package dev.footfall.scoring;

import org.jspecify.annotations.NullMarked;
