module example.com/accrete

go 1.26
