#!/usr/bin/env node
// Outside dist, so that a package manager can link the command before anything is built.
import './dist/main.js';
