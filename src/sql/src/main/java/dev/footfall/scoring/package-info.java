/**
 * Scoring with ONNX Runtime. Each distinct model has one native session for as long as these
 * classes are loaded, so a task's restart opens nothing; all else that is native is closed within a
 * call.
 */
@NullMarked
package dev.footfall.scoring;

import org.jspecify.annotations.NullMarked;
