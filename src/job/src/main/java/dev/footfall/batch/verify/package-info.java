@NullMarked
package dev.footfall.batch.verify;

import org.jspecify.annotations.NullMarked;
