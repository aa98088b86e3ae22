from ethgraph.evm import created_address as created_address
