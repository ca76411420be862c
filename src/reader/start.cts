// Starts the reader through `require`. Node's loader for ES modules would start a pool of threads, and each thread makes
// every change of identity slower.
require('./main.js');
