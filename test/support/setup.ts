import 'spawn-ratchet/hermetic/setup';
